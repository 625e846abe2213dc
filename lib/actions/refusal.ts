import { KiwiError } from '../base/errors.ts';

/** The gate or the user said no. `summary` is for the transcript. */
export class Refusal extends KiwiError {
  constructor(
    message: string,
    readonly summary: string,
  ) {
    super(message);
  }
}
