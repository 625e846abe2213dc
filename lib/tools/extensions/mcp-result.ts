import { messageOf } from '../../base/errors.ts';
import { count, oneLine } from '../../base/text/clip.ts';
import { wrapLongLines } from '../../base/text/runs.ts';
import { isRecord } from '../../config/json-file.ts';
import type { ImageBlock } from '../../models/model.ts';
import { imageBlock, imageFormatOf } from '../files/image.ts';
import type { ToolOutput } from '../tool.ts';

type Block = Record<string, unknown>;

const MAX_IMAGES = 8;

/** Judged by content: a provider refuses the whole request over an image that is not what it claims. */
function imageOf(data: unknown): ImageBlock | string {
  const bytes = Buffer.from(String(data), 'base64');
  const format = imageFormatOf(bytes);
  if (!format) return '[Left out: an image that is no PNG, JPEG, GIF or WebP]';
  try {
    return imageBlock(bytes, 'it', format);
  } catch (error) {
    return `[Left out: an image, as ${messageOf(error)}]`;
  }
}

/** An image, or text that stands for the block. */
function readBlock(block: Block): ImageBlock | string {
  if (block.type === 'text') return String(block.text ?? '');
  if (block.type === 'image') return imageOf(block.data);
  if (block.type === 'resource_link')
    return `[Link: ${[block.uri, block.name, block.description].filter(Boolean).join(' | ')}]`;
  if (block.type !== 'resource' || !isRecord(block.resource))
    return `[Left out: ${block.type} content, which cannot be shown]`;
  const { uri, text, blob, mimeType } = block.resource;
  if (typeof text === 'string') return `[Resource ${uri}]\n${text}`;
  if (String(mimeType).startsWith('image/')) return imageOf(blob);
  if (String(mimeType).startsWith('text/'))
    return `[Resource ${uri}]\n${Buffer.from(String(blob), 'base64')}`;
  return `[Left out: the binary resource ${uri}]`;
}

export function readContent(blocks: unknown[]): { texts: string[]; images: ImageBlock[] } {
  const parts = blocks.filter(isRecord).map(readBlock);
  return {
    texts: parts.filter((part) => typeof part === 'string').filter((text) => text.trim()),
    images: parts.filter((part) => typeof part !== 'string'),
  };
}

/** What the model gets of a call's result. Every text passes through `hide`. */
export function outputOf(result: Block, hide: (text: string) => string): ToolOutput {
  const { texts, images } = readContent(Array.isArray(result.content) ? result.content : []);
  const structured = result.structuredContent;
  if (structured !== undefined && !repeats(texts, structured)) texts.push(JSON.stringify(structured));
  if (images.length > MAX_IMAGES)
    texts.push(`[Left out: ${count(images.length - MAX_IMAGES, 'more image')}]`);
  const shown = images.slice(0, MAX_IMAGES);
  const text =
    wrapLongLines(hide(texts.join('\n'))) ||
    (shown.length ? `[${count(shown.length, 'image')}]` : '(no output)');
  return { text, images: shown, isError: result.isError === true, summary: oneLine(text, 40) };
}

/** Whether the text says all that the structured result does, as the protocol asks of a server. */
function repeats(texts: string[], structured: unknown): boolean {
  const bare = (text: string): string => text.replace(/\s+/g, '');
  const values = isRecord(structured) ? Object.values(structured) : [];
  const forms = [
    JSON.stringify(structured),
    ...(values.length === 1 ? [String(values[0]), JSON.stringify(values[0])] : []),
  ];
  return texts.some((text) => forms.map(bare).includes(bare(text)));
}
