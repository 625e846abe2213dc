import { stripVTControlCharacters } from 'node:util';

// Tab and newline are text. Direction overrides can make a line read as something that it is not.
const CONTROLS = /(?![\t\n])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu;

/** For output and prose: drops escape sequences and control characters. */
export function stripControls(text: string): string {
  return stripVTControlCharacters(text).replace(CONTROLS, '');
}

/** For what a user is asked to approve: hides nothing, and spells out each control character. */
export function showControls(text: string): string {
  return text.replace(CONTROLS, (character) => {
    const code = character.charCodeAt(0);
    return code < 0x20 ? `^${String.fromCharCode(code + 0x40)}` : `<${code.toString(16)}>`;
  });
}
