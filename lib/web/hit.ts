import { oneLine } from '../base/text/clip.ts';

/** One search result, from whichever service. */
export interface Hit {
  title: string;
  url: string;
  snippet: string;
}

export function formatHit({ title, url, snippet }: Hit, index: number): string {
  const lines = [`${index + 1}. ${oneLine(title, 200) || '(no title)'}`, url, oneLine(snippet, 500)];
  return lines.filter(Boolean).join('\n   ');
}
