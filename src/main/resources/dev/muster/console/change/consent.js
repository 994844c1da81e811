// The flags that lift a refusal, and the fields of a request that say the same.
const SWITCHES = {
  "--leave-data": "leaveData",
  "--keep-bindings": "keepBindings",
};
const ALLOW = /^--allow ([a-z-]+)$/;

export const isConsent = (flag) => Object.hasOwn(SWITCHES, flag) || ALLOW.test(flag);

export function consentOf(flags) {
  return {
    ...Object.fromEntries(
      Object.entries(SWITCHES).map(([flag, field]) => [field, flags.includes(flag)]),
    ),
    allow: flags.flatMap((flag) => ALLOW.exec(flag)?.[1] ?? []),
  };
}
