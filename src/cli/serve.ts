import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import openInBrowser from "open";
import sirv from "sirv";
import { inPackage } from "./package-files.ts";

/** The browser keeps runs by address, so a busy port is an error, not a reason to take another. */
export async function serve({ port, open }: { port: unknown; open: boolean }): Promise<void> {
  if (typeof port !== "number" || !Number.isInteger(port) || port < 0 || port > 65_535)
    throw new Error("--port must be a whole number from 0 to 65535.");
  const page = inPackage("dist");
  if (!existsSync(page)) throw new Error("The page is not built. Run npm run build.");
  const server = createServer(sirv(page, { etag: true, maxAge: 0 })).listen(port, "127.0.0.1");
  await once(server, "listening").catch((error) => {
    if (error.code !== "EADDRINUSE") throw error;
    throw new Error(
      `Port ${port} is in use. Stop what serves there, or give --port. The browser keeps each port's runs apart.`,
    );
  });
  const url = `http://localhost:${(server.address() as AddressInfo).port}/`;
  console.log(`Stretchlab is at ${url}`);
  if (open) await openInBrowser(url);
}
