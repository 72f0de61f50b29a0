import { createHash } from "node:crypto";
import { once } from "node:events";
import { realpath, rm } from "node:fs/promises";
import { connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";

async function isListening(address: string): Promise<boolean> {
  const socket = connect(address);
  try {
    await once(socket, "connect");
    return true;
  } catch {
    return false;
  } finally {
    socket.destroy();
  }
}

/**
 * Keeps other processes on this machine out of a folder, and gives the function that lets them in.
 * The lock is a listening socket, so it ends with its process, however that ends.
 */
export async function lockFolder(folder: string): Promise<() => void> {
  const name = `stretchlab-${createHash("sha256")
    .update(await realpath(folder))
    .digest("hex")
    .slice(0, 16)}`;
  const address = join(process.platform === "win32" ? "\\\\?\\pipe" : tmpdir(), name);
  if (await isListening(address)) throw new Error(`Another process is training in ${folder}.`);
  if (process.platform !== "win32") await rm(address, { force: true });
  const server = createServer((socket) => socket.destroy())
    .listen(address)
    .unref();
  await once(server, "listening");
  return () => server.close();
}
