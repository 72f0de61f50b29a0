export interface AdapterSummary {
  name: string;
  software: boolean;
}

export const requestAdapter = (entryPoint: GPU) =>
  entryPoint.requestAdapter({ powerPreference: "high-performance" });

export function summarize({ info }: GPUAdapter): AdapterSummary {
  const name = info.description || `${info.vendor} ${info.architecture}`.trim();
  return { name: name || "an unnamed adapter", software: info.isFallbackAdapter };
}
