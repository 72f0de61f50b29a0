import { computed, signal } from "@preact/signals";
import type { ChatEndpoint } from "../../chat/endpoint.ts";
import type { Reading, ReadSet } from "../../domains/sets/problem-set.ts";
import type { Skill } from "../../domains/skill.ts";
import type { Goalposts } from "../../methods/method.ts";
import { usesSkills } from "../../methods/settings.ts";
import type { Access } from "../../model/location.ts";
import type { SavedAdapter } from "../../model/peft.ts";
import { isInherited } from "../../run/fork.ts";
import type { RunInputs } from "../../run/records.ts";
import { choicesWith, defaultsFor, resolveSettings, type Settings } from "../../run/settings.ts";
import type { StoredRun } from "../../store/database.ts";

const HUB_KEY = "hub";

type Choices = Record<string, unknown>;

/** The next new run, as the user has set it up so far. */
export class Draft {
  /** The settings that differ from the defaults, as typed. */
  readonly choices = signal<Choices>({});
  readonly data = signal<(ReadSet & Reading & { file: File }) | undefined>(undefined);
  readonly start = signal<{ name: string; adapter: SavedAdapter } | undefined>(undefined);
  readonly goalposts = signal<{ name: string; goalposts: Goalposts } | undefined>(undefined);
  readonly skills = signal<{ name: string; skills: Skill[] } | undefined>(undefined);
  /** The token is kept nowhere else, so it ends with the tab. */
  readonly access = signal<Access>({ hub: localStorage.getItem(HUB_KEY) ?? undefined });

  /** Nor are these: a stored address could hold a key too. */
  readonly endpoint = signal<ChatEndpoint>({});

  /** A fork's choices are on top of its parent's settings, and the others wait. */
  private readonly fork = signal<{ parent: StoredRun; choices: Choices } | undefined>(undefined);
  readonly parent = computed(() => this.fork.value?.parent);

  readonly usesSkills = computed(() =>
    usesSkills({ ...defaultsFor(this.choices.value), ...this.choices.value }),
  );
  /** They wait while another method is chosen. */
  private readonly usedSkills = computed(() =>
    this.usesSkills.value ? this.skills.value : undefined,
  );

  readonly inputs = computed(
    (): RunInputs => ({
      problems: this.data.value?.set,
      start: this.start.value?.adapter,
      goalposts: this.goalposts.value?.goalposts,
      skills: this.usedSkills.value?.skills,
    }),
  );
  /** The choices, with those that come from its files. */
  readonly fresh = computed(
    (): Choices => ({
      ...(this.data.value?.domain && { domain: this.data.value.domain }),
      ...choicesWith(this.choices.value, this.start.value?.adapter),
      ...(this.data.value && {
        data: this.data.value.set.name,
        dataTask: this.data.value.task ?? "auto",
      }),
      ...(this.goalposts.value && { goalpostFile: this.goalposts.value.name }),
      ...(this.usedSkills.value && { skills: this.usedSkills.value.name }),
      ...(this.start.value && { adapter: this.start.value.name }),
    }),
  );
  private readonly all = computed((): Choices => {
    const fork = this.fork.value;
    return fork ? { ...fork.parent.record.settings, ...fork.choices } : this.fresh.value;
  });
  readonly shown = computed(() => ({ ...defaultsFor(this.all.value), ...this.all.value }));

  /** No value is the default. */
  choose(name: keyof Settings, value?: unknown): void {
    const fork = this.fork.value;
    const { [name]: _, ...others } = fork?.choices ?? this.choices.value;
    const choices = value === undefined ? others : { ...others, [name]: value };
    if (!fork) this.choices.value = choices;
    else if (!isInherited(name)) this.fork.value = { ...fork, choices };
  }

  forkFrom(parent: StoredRun | undefined): void {
    this.fork.value = parent && { parent, choices: {} };
  }

  grant(change: Access): void {
    // A token is for one hub.
    const forget = "hub" in change && { token: undefined };
    this.access.value = { ...this.access.value, ...forget, ...change };
    localStorage.setItem(HUB_KEY, this.access.value.hub ?? "");
  }

  /** Throws if a setting is not valid. */
  resolve(): Settings {
    return resolveSettings(this.all.value);
  }
}
