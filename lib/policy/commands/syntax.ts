// The shell parser, which is large, and is loaded when the first command is judged.
type Unbash = typeof import('unbash');

let loaded: Unbash | undefined;

export function unbash(): Unbash {
  loaded ??= require('unbash') as Unbash;
  return loaded;
}
