// What an xterm sends for the keys that are not characters, and for a paste.
const ESC = "\u001b";
const PLAIN = { Enter: "\r", Backspace: "\u007f", Tab: "\t", Escape: ESC };
const CURSOR = {
  ArrowUp: "A",
  ArrowDown: "B",
  ArrowRight: "C",
  ArrowLeft: "D",
  Home: "H",
  End: "F",
};
const FUNCTION = { F1: "P", F2: "Q", F3: "R", F4: "S" };
const NUMBERED = {
  Insert: 2,
  Delete: 3,
  PageUp: 5,
  PageDown: 6,
  F5: 15,
  F6: 17,
  F7: 18,
  F8: 19,
  F9: 20,
  F10: 21,
};

/** Null leaves the key to the browser: a character, a paste, or Shift+Tab, which is the way out. */
export function sequenceOf({ key, shiftKey, altKey, ctrlKey, metaKey, isComposing }, modes) {
  if (metaKey || isComposing || (shiftKey && ["Tab", "Insert"].includes(key))) {
    return null;
  }
  const modifiers = 1 + shiftKey + 2 * altKey + 4 * ctrlKey;
  if (key in CURSOR) {
    return ESC + (modifiers > 1 ? `[1;${modifiers}` : modes.cursorKeys ? "O" : "[") + CURSOR[key];
  }
  if (key in FUNCTION) {
    return `${ESC}O${FUNCTION[key]}`;
  }
  if (key in NUMBERED) {
    return `${ESC}[${NUMBERED[key]}~`;
  }
  if (key in PLAIN) {
    return (altKey ? ESC : "") + PLAIN[key];
  }
  if (ctrlKey && !altKey && /^[a-uw-z@[\\\]^_ ]$/i.test(key)) {
    return String.fromCharCode(key.charCodeAt(0) & 0x1f);
  }
  return altKey && !ctrlKey && /^[a-z.]$/.test(key) ? ESC + key : null;
}

/** Control characters are dropped, since one could end the brackets and have the rest run. */
export function pasted(text, modes) {
  const plain = text.replace(/\r?\n/g, "\r").replace(/[^\P{Cc}\t\r]/gu, "");
  return modes.bracketedPaste ? `${ESC}[200~${plain}${ESC}[201~` : plain;
}
