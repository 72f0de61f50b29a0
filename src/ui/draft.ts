import { computed, signal } from "@preact/signals";
import type { Reading, ReadSet } from "../domains/sets/problem-set.ts";
import type { Skill } from "../domains/skill.ts";
import type { Goalposts } from "../methods/method.ts";
import { usesSkills } from "../methods/settings.ts";
import type { Access } from "../model/location.ts";
import type { SavedAdapter } from "../model/peft.ts";
import type { RunInputs } from "../run/records.ts";
import { choicesWith, defaultsFor, resolveSettings, type Settings } from "../run/settings.ts";

const HUB_KEY = "hub";

/** The next new run, as the user has set it up so far. */
export class Draft {
  /** The settings that differ from the defaults, as typed. */
  readonly choices = signal<Record<string, unknown>>({});
  readonly data = signal<(ReadSet & Reading & { file: File }) | undefined>(undefined);
  readonly start = signal<{ name: string; adapter: SavedAdapter } | undefined>(undefined);
  readonly goalposts = signal<{ name: string; goalposts: Goalposts } | undefined>(undefined);
  readonly skills = signal<{ name: string; skills: Skill[] } | undefined>(undefined);
  /** The token is kept nowhere else, so it ends with the tab. */
  readonly access = signal<Access>({ hub: localStorage.getItem(HUB_KEY) ?? undefined });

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
  private readonly all = computed(() => ({
    ...(this.data.value?.domain && { domain: this.data.value.domain }),
    ...choicesWith(this.choices.value, this.start.value?.adapter),
    data: this.data.value?.set.name ?? "",
    dataTask: this.data.value?.task ?? "auto",
    goalpostFile: this.goalposts.value?.name ?? "",
    skills: this.usedSkills.value?.name ?? "",
    adapter: this.start.value?.name ?? "",
  }));
  readonly shown = computed(() => ({ ...defaultsFor(this.all.value), ...this.all.value }));

  /** No value is the default. */
  choose(name: keyof Settings, value?: unknown): void {
    const { [name]: _, ...others } = this.choices.value;
    this.choices.value = value === undefined ? others : { ...others, [name]: value };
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
