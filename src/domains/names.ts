export const DOMAIN_NAMES = ["optimize"] as const;
export type DomainName = (typeof DOMAIN_NAMES)[number];
