/** The model setting that means the domain's own starter model. */
export const STARTER = "starter";

export const hubFolder = (id: string, hub = "https://huggingface.co"): string =>
  `${hub.replace(/\/$/, "")}/${id}/resolve/main`;

export const isHubId = (model: string): boolean => /^\w[\w.-]*\/\w[\w.-]*$/.test(model);

/** A `model` setting, with the domain that says which starter model is meant. */
export interface ModelLocation {
  model: string;
  domain: string;
}
