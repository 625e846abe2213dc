import { KiwiError } from '../base/errors.ts';

export class NvimGone extends KiwiError {
  constructor() {
    super('Neovim has exited. Try again: Kiwi goes on from the files on disk.');
  }
}
