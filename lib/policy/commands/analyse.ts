import type { Place } from '../../place.ts';
import type { Analysis } from './analysis.ts';

export function analyse(line: string, _place: Place): Analysis {
  return { parts: [{ text: line, allowedAs: [], deniedAs: [line], readOnly: false }], files: [] };
}
