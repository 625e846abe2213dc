/** What `text` holds, or `otherwise` if it is not JSON. */
export function jsonIn(text: string, otherwise?: unknown): ReturnType<typeof JSON.parse> {
  try {
    return JSON.parse(text);
  } catch {
    return otherwise;
  }
}
