// blessed's root module cannot be bundled, and its published types do not cover these two.
declare module 'blessed/lib/widgets/screen.js' {
  type Line = [attributes: number, text: string][] & { dirty: boolean };

  export default class Screen {
    constructor(options: object);
    readonly width: number;
    readonly height: number;
    /** What is to be shown, and what blessed takes the terminal to show. */
    readonly lines: Line[];
    readonly olines: Line[];
    readonly program: { _write(text: string): void; flush(): void };
    on(event: 'resize', listener: () => void): void;
    alloc(): void;
    draw(firstRow: number, lastRow: number): void;
    destroy(): void;
  }
}

declare module 'blessed/lib/tput.js' {
  export default class Tput {
    readTerminfo(): object;
  }
}
