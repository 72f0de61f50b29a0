import { useEffect, useState } from "preact/hooks";
import { isBuiltIn } from "../../domains/names.ts";
import { CATALOG } from "../../model/catalog.ts";
import { HUB, isHubId } from "../../model/location.ts";
import type { Draft } from "../state/draft.ts";
import type { Workbench } from "../state/workbench.ts";
import { fromDrop, fromInput } from "./dropped.ts";
import { ExternalModel } from "./external-model.tsx";
import { FileButton } from "./file-button.tsx";
import { GivenDomain } from "./given-domain.tsx";
import { GivenProblems } from "./given-problems.tsx";

/** People paste the address of a model's page. */
const idIn = (text: string) => text.trim().replace(/^https?:\/\/[^/]+\/([^/]+\/[^/?#]+).*/, "$1");

function HubFields({ draft }: { draft: Draft }) {
  const { hub, token } = draft.access.value;
  const model = String(draft.shown.value.model);
  return (
    <div class="row">
      <label class="grow">
        Another model on the hub
        <input
          placeholder="owner/name"
          defaultValue={isHubId(model) && !CATALOG.has(model) ? model : ""}
          onChange={({ currentTarget }) =>
            draft.choose("model", idIn(currentTarget.value) || undefined)
          }
        />
      </label>
      <label class="grow">
        The hub, or a mirror
        <input
          type="url"
          placeholder={HUB}
          defaultValue={hub}
          onChange={({ currentTarget }) => draft.grant({ hub: currentTarget.value.trim() })}
        />
      </label>
      <label class="grow">
        Token for a gated model: sent only there, and not stored
        <input
          key={hub}
          type="password"
          autocomplete="off"
          defaultValue={token}
          onChange={({ currentTarget }) => draft.grant({ token: currentTarget.value })}
        />
      </label>
    </div>
  );
}

function Given(props: { label: string; name: string; about: string; onRemove(): void }) {
  return (
    <section class="given" aria-label={props.label}>
      <div class="row">
        <h3 class="grow">
          {props.name}
          <span>{props.about}</span>
        </h3>
        <button type="button" onClick={props.onRemove}>
          Remove
        </button>
      </div>
    </section>
  );
}

/** The whole page takes a drop. */
export function YourOwn({ workbench }: { workbench: Workbench }) {
  const { draft, busy, run } = workbench.session;

  const [dropping, setDropping] = useState(false);
  useEffect(() => {
    const listening = new AbortController();
    const on = (type: "dragover" | "dragleave" | "drop", act?: (transfer: DataTransfer) => void) =>
      addEventListener(
        type,
        (event) => {
          if (!event.dataTransfer?.types.includes("Files")) return;
          event.preventDefault();
          setDropping(type === "dragover");
          act?.(event.dataTransfer);
        },
        listening,
      );
    on("dragover");
    on("dragleave");
    on("drop", (transfer) => {
      location.hash = "view=lab";
      workbench.isOpen.value = true;
      scrollTo(0, 0);
      void workbench.receive(() => fromDrop(transfer));
    });
    return () => listening.abort();
  }, [workbench]);
  const pick = (files: File[]) => workbench.receive(() => fromInput(files));
  const [start, posts] = [draft.start.value, draft.goalposts.value];
  const folder = draft.access.value.folder?.name;
  return (
    <section
      class={`panel wide own ${dropping ? "dropping" : ""}`}
      aria-label="Your own"
      hidden={!workbench.isOpen.value && !dropping}
    >
      <fieldset disabled={busy.value}>
        <div class="row drop">
          <p class="grow">
            Drop a model's folder, a problem file, a domain's module, a PEFT adapter, goalposts,
            skills or a run file anywhere on this page. It stays on this machine.
            {run.value && " To train on it, press New run."}
            {folder && ` The model in ${folder} is at hand.`}
          </p>
          <FileButton label="Choose files" onPick={pick} />
          <FileButton label="Choose a folder" folder onPick={pick} />
        </div>
        <HubFields draft={draft} />
        {start && (
          <Given
            label="Starting adapter"
            name={start.name}
            about={`a LoRA of rank ${start.adapter.rank}, which the next run starts from`}
            onRemove={() => (draft.start.value = undefined)}
          />
        )}
        {posts && (
          <Given
            label="Goalposts"
            name={posts.name}
            about={`${posts.goalposts.problems.length} goalposts for the next run`}
            onRemove={() => (draft.goalposts.value = undefined)}
          />
        )}
        <GivenProblems workbench={workbench} />
        {!isBuiltIn(String(draft.shown.value.domain)) && <GivenDomain workbench={workbench} />}
        <ExternalModel session={workbench.session} />
      </fieldset>
    </section>
  );
}
