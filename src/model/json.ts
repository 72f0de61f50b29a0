export type Json = Record<string, unknown>;

export async function readJson(name: string, file: Blob): Promise<Json> {
  const json: unknown = await new Response(file).json().catch(() => undefined);
  if (typeof json !== "object" || !json) throw new Error(`${name} is not a JSON object.`);
  return json as Json;
}
