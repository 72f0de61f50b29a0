import { useState } from "preact/hooks";
import { CATALOG } from "../../model/catalog.ts";
import { STARTER } from "../../model/location.ts";
import { sum } from "../../rl/statistics.ts";
import { formatBytes, percent } from "../../run/format.ts";
import { statusOf } from "../controls/status.ts";
import { CACHE_PREFIX } from "../platform/caches.ts";
import { useLatest } from "../state/latest.ts";
import type { Session } from "../state/session.ts";
import type { Offline } from "./offline.ts";
import { PACKS, PAGE_CACHE, type Pack } from "./packs.ts";

interface Props {
  session: Session;
  offline: Offline;
}

const LABELS: Record<string, string> = {
  domains: "Your domain modules, which their runs need",
  tuning: "The kernels' tuning for this device",
};

async function bytesIn(name: string): Promise<number> {
  const responses = await (await caches.open(name)).matchAll();
  return sum(await Promise.all(responses.map(async (response) => (await response.blob()).size)));
}

/** Other sites may share the origin, and their caches are left alone. */
async function measure() {
  const names = (await caches.keys()).filter((name) => /^(stretchlab[ -]|webllm\/)/.test(name));
  const sizes = await Promise.all(
    names.map(async (name) => ({ name, bytes: await bytesIn(name) })),
  );
  const { usage = 0, quota = 0 } = await navigator.storage.estimate();
  return {
    usage,
    quota,
    sizes: sizes.filter(({ bytes }) => bytes),
    persisted: await navigator.storage.persisted(),
  };
}

function Space({ session, offline }: Props) {
  const [freed, setFreed] = useState(0);
  const space = useLatest(measure, [offline.kept.value, session.runs.value, freed]);
  if (!space) return null;
  const { usage, quota, sizes, persisted } = space;
  const count = session.runs.value.length;
  return (
    <section class="panel stack" aria-labelledby="space-title">
      <h2 id="space-title">Space</h2>
      <p class="headline">
        <strong>{formatBytes(usage)}</strong>
        <span>of the {formatBytes(quota)} that this browser allows</span>
      </p>
      <span class="bar">
        <i style={{ width: percent(usage / quota) }} />
      </span>
      <p class="about">
        {persisted
          ? "The browser has promised not to clear it."
          : "The browser may clear it when the disk is full, and Safari does after 7 idle days. Export the runs that matter, or install the page."}
      </p>
      <table>
        <tbody>
          <tr>
            <th scope="row">
              {count} run{count === 1 ? "" : "s"}, and the browser's own overhead
            </th>
            <td>{formatBytes(Math.max(0, usage - sum(sizes.map(({ bytes }) => bytes))))}</td>
            <td class="actions">
              <a href="#view=runs">Choose runs to remove</a>
            </td>
          </tr>
          {sizes.map(({ name, bytes }) => {
            const own = name.replace(CACHE_PREFIX, "");
            const isPage = name.startsWith(PAGE_CACHE);
            const label = isPage
              ? "The page, its recordings and what it keeps offline"
              : (LABELS[own] ?? own.replace(/^https?:\/\/[^/]+\//, ""));
            return (
              <tr key={name}>
                <th scope="row">{label}</th>
                <td>{formatBytes(bytes)}</td>
                <td class="actions">
                  {!isPage && (
                    <button
                      type="button"
                      disabled={session.busy.value}
                      onClick={async () => {
                        if (!confirm(`Remove this from the browser? ${label}.`)) return;
                        await caches.delete(name);
                        setFreed((times) => times + 1);
                      }}
                    >
                      Free
                    </button>
                  )}
                </td>
              </tr>
            );
          })}
        </tbody>
      </table>
    </section>
  );
}

function Keeping({ session, offline }: Props) {
  const [ticked, setTicked] = useState<string[]>([]);
  const kept = offline.kept.value;
  const tick = (name: string, label: string) => (
    <label class="check grow">
      <input
        type="checkbox"
        checked={ticked.includes(name)}
        onChange={({ currentTarget }) =>
          setTicked(
            currentTarget.checked ? [...ticked, name] : ticked.filter((one) => one !== name),
          )
        }
      />
      {label}
    </label>
  );
  const packs = Object.keys(PACKS) as Pack[];
  return (
    <section class="panel stack" aria-labelledby="offline-title">
      <h2 id="offline-title">Offline</h2>
      <p id="offline-status" role="status">
        {kept
          ? "✓ The page, its recordings, and optimization with its starter model work offline."
          : offline.trouble.value
            ? `The page cannot be kept for offline use. ${offline.trouble.value}`
            : "The page is being kept for offline use…"}
      </p>
      <fieldset disabled={session.busy.value || !kept}>
        <h3>Starter models and verifiers</h3>
        {packs.map((pack) => (
          <div key={pack} class="row">
            {tick(pack, PACKS[pack].label)}
            {kept?.includes(pack) && (
              <button
                type="button"
                class="quiet"
                aria-label={`Free ${PACKS[pack].label}`}
                onClick={() => offline.free(pack)}
              >
                Kept. Free it
              </button>
            )}
          </div>
        ))}
        <h3>Pretrained models</h3>
        <div class="checks">
          {[...CATALOG].map(([id, { name }]) => id !== STARTER && tick(id, name))}
        </div>
        <div class="row">
          <button
            type="button"
            class="primary"
            onClick={() =>
              offline.keep(
                packs.filter((pack) => ticked.includes(pack)),
                ticked.filter((name) => CATALOG.has(name)),
              )
            }
          >
            Make available offline
          </button>
        </div>
      </fieldset>
      {session.task.value && (
        <div class="row">
          <p class="grow">{statusOf(session)}</p>
          <button type="button" onClick={() => session.cancel()}>
            Stop
          </button>
        </div>
      )}
    </section>
  );
}

export const Storage = (props: Props) => (
  <>
    <Keeping {...props} />
    <Space {...props} />
  </>
);
