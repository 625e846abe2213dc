/** Something of the user's set-up that Kiwi found and does not use. /context lists these. */
export interface LeftOut {
  /** Absolute. */
  file: string;
  /** Which part, and why, as a clause: "statusLine: Kiwi has no such setting". */
  why: string;
}
