export const sha256 = (bytes: BufferSource): Promise<ArrayBuffer> =>
  crypto.subtle.digest("SHA-256", bytes);

/** The SHA-256 of the parts, one after another, in hexadecimal. */
export async function hashOf(...parts: BlobPart[]): Promise<string> {
  const digest = await sha256(await new Blob(parts).arrayBuffer());
  return new Uint8Array(digest).toHex();
}
