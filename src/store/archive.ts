import { unzipSync, zipSync } from "fflate";
import type { ModelFiles } from "../model/checkpoint.ts";
import { blobOf, type Files, type ReadFile } from "./layout.ts";

/** Several times a long run of the largest model. */
const MAX_ARCHIVE_BYTES = 2e9;

/** Equal files give equal bytes. Weights do not compress, so only text is deflated. */
export const pack = (files: Files): Uint8Array =>
  zipSync(
    Object.fromEntries(
      Object.entries(files).map(([name, bytes]) => [
        name,
        [bytes, { level: name.endsWith(".jsonl") ? 1 : 0 }],
      ]),
    ),
    { mtime: "2000-01-01T12:00" },
  );

const tooLarge = (label: string) =>
  new Error(`${label} holds more than ${MAX_ARCHIVE_BYTES / 1e9} GB, which is the limit.`);

export function unpack(label: string, bytes: Uint8Array): Files {
  let total = 0;
  let files: Files;
  try {
    files = unzipSync(bytes, {
      filter({ originalSize }) {
        total += originalSize;
        return total <= MAX_ARCHIVE_BYTES;
      },
    });
  } catch {
    throw new Error(`${label} is damaged, cut short or not a zip file.`);
  }
  if (total > MAX_ARCHIVE_BYTES) throw tooLarge(label);
  return files;
}

/** By their paths, with `/` between folders. */
export const filesInZip = (label: string, zip: Uint8Array): Map<string, Uint8Array> =>
  new Map(
    Object.entries(unpack(label, zip)).map(([path, bytes]) => [path.replaceAll("\\", "/"), bytes]),
  );

export async function filesInArchive(file: File): Promise<Map<string, Uint8Array>> {
  if (file.size > MAX_ARCHIVE_BYTES) throw tooLarge(file.name);
  return filesInZip(file.name, new Uint8Array(await file.arrayBuffer()));
}

export const openArchive = async (file: File, landmarks: string[]): Promise<ReadFile> =>
  beside(await filesInArchive(file), landmarks);

/** The files beside the topmost of the `landmarks`, so a zipped folder reads like its contents. */
export function beside(files: Map<string, Uint8Array>, landmarks: string[]): ReadFile {
  const [root = ""] = [...files.keys()]
    .filter((path) => landmarks.includes(path.slice(path.lastIndexOf("/") + 1)))
    .map((path) => path.slice(0, path.lastIndexOf("/") + 1))
    .sort((a, b) => a.length - b.length);
  return async (name) => files.get(root + name);
}

export const asBlobs =
  (read: ReadFile, folder = ""): ModelFiles =>
  async (name) => {
    const bytes = await read(folder + name);
    return bytes && blobOf(bytes);
  };

export const asBlobList = (files: Map<string, Uint8Array>): [string, Blob][] =>
  [...files].map(([path, bytes]) => [path, blobOf(bytes)]);
