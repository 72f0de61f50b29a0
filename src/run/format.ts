export const percent = (share: number, decimals = 1): string =>
  `${(100 * share).toFixed(decimals)}%`;

export function formatDuration(seconds: number): string {
  if (seconds < 90) return `${Math.round(seconds)} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

export const messageOf = (error: unknown): string =>
  error instanceof Error ? error.message : String(error);

export const megabytes = (bytes: number): string => `${Math.ceil(bytes / 1e6)} MB`;
