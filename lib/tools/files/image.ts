import { KiwiError } from '../../base/errors.ts';
import type { ImageBlock } from '../../models/model.ts';
import { readBytes } from '../../workspace/text-file.ts';
import type { ToolOutput } from '../tool.ts';

/** The provider takes 10 MB of base64, and 8,000 pixels a side. */
const MAX_BYTES = 7_500_000;
const MAX_SIDE = 8000;

type Size = [width: number, height: number];

export interface ImageFormat {
  type: ImageBlock['mediaType'];
  /** Over the first bytes, read as Latin-1. */
  starts(head: string): boolean;
  /** Undefined, or a RangeError, if the file is cut short or damaged. */
  size(bytes: Buffer): Size | undefined;
}

const FORMATS: ImageFormat[] = [
  {
    type: 'image/png',
    starts: (head) => head.startsWith('\x89PNG\r\n\x1a\n'),
    size: (bytes) => (bytes.includes('IEND') ? [bytes.readUInt32BE(16), bytes.readUInt32BE(20)] : undefined),
  },
  { type: 'image/jpeg', starts: (head) => head.startsWith('\xff\xd8\xff'), size: jpegSize },
  {
    type: 'image/gif',
    starts: (head) => /^GIF8[79]a/.test(head) && head.includes('\0'),
    size: (bytes) => (bytes.includes('\0;') ? [bytes.readUInt16LE(6), bytes.readUInt16LE(8)] : undefined),
  },
  { type: 'image/webp', starts: (head) => /^RIFF.{4}WEBPVP8/s.test(head), size: webpSize },
];

/** By the first bytes of a file, whatever its name. */
export function imageFormatOf(head: Buffer): ImageFormat | undefined {
  const start = head.toString('latin1', 0, 1024);
  return FORMATS.find((format) => format.starts(start));
}

export function readImage(path: string, label: string, format: ImageFormat, fileSize: number): ToolOutput {
  checkBytes(fileSize, label);
  const bytes = readBytes(path);
  const images = [imageBlock(bytes, label, format)];
  const summary = sizeOf(bytes, format)?.join('x');
  return { text: `${label} (${format.type}, ${summary})`, images, summary };
}

/** An image that the provider would reject is refused here, since it would fail every later request too. */
export function imageBlock(bytes: Buffer, label: string, format: ImageFormat): ImageBlock {
  checkBytes(bytes.length, label);
  const [width = 0, height = 0] = sizeOf(bytes, format) ?? [];
  if (width === 0 || height === 0) {
    throw new KiwiError(`${label} starts like ${format.type}, but is damaged or cut short.`);
  }
  if (Math.max(width, height) > MAX_SIDE) {
    throw new KiwiError(
      `${label} is ${width}x${height} pixels, and ${MAX_SIDE} a side is the limit. Scale a copy down.`,
    );
  }
  return { type: 'image', mediaType: format.type, data: bytes.toString('base64') };
}

function checkBytes(length: number, label: string): void {
  if (length > MAX_BYTES)
    throw new KiwiError(`${label} is an image over 7.5 MB, too large to send. Scale a copy down.`);
}

function sizeOf(bytes: Buffer, format: ImageFormat): Size | undefined {
  try {
    return format.size(bytes);
  } catch (error) {
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}

function jpegSize(bytes: Buffer): Size | undefined {
  for (let at = 2; bytes[at] === 0xff; ) {
    const marker = bytes.readUInt8(at + 1);
    const isFrame = marker >> 4 === 0xc && ![0xc4, 0xc8, 0xcc].includes(marker);
    if (isFrame) {
      const isWhole = bytes.includes('\xff\xd9', at, 'latin1');
      return isWhole ? [bytes.readUInt16BE(at + 7), bytes.readUInt16BE(at + 5)] : undefined;
    }
    at += marker === 0xff ? 1 : 2 + bytes.readUInt16BE(at + 2);
  }
  return undefined;
}

function webpSize(bytes: Buffer): Size | undefined {
  if (bytes.length < bytes.readUInt32LE(4) + 8) return undefined;
  const variant = bytes.toString('latin1', 12, 16);
  if (variant === 'VP8X') return [bytes.readUIntLE(24, 3) + 1, bytes.readUIntLE(27, 3) + 1];
  if (variant === 'VP8 ') return [bytes.readUInt16LE(26) & 0x3fff, bytes.readUInt16LE(28) & 0x3fff];
  const bits = bytes.readUInt32LE(21);
  return [(bits & 0x3fff) + 1, ((bits >> 14) & 0x3fff) + 1];
}
