// The limits on the images of one request, which a long conversation would pass.
import type { ImageBlock } from '../models/model.ts';
import { imageFormatOf } from '../tools/files/image.ts';

/** What every Claude model takes. */
const MAX_IMAGES = 100;
/** With more images than this, none may have a side over `LARGE_SIDE` pixels. */
const MAX_IMAGES_IF_LARGE = 20;
const LARGE_SIDE = 2000;
/** Of base64. A request may be 32 MB, with its text. */
const MAX_BYTES = 26_000_000;
/** Dropping images spoils the prompt cache, so it leaves room for more. */
const KEPT_SHARE = 0.75;

const large = new WeakMap<ImageBlock, boolean>();

function isLarge(image: ImageBlock): boolean {
  if (!large.has(image)) {
    const bytes = Buffer.from(image.data, 'base64');
    large.set(image, Math.max(...(imageFormatOf(bytes)?.size(bytes) ?? [])) > LARGE_SIDE);
  }
  return large.get(image) === true;
}

function fitInOne(images: ImageBlock[]): boolean {
  return (
    images.length <= MAX_IMAGES &&
    images.reduce((bytes, { data }) => bytes + data.length, 0) <= MAX_BYTES &&
    (images.length <= MAX_IMAGES_IF_LARGE || !images.some(isLarge))
  );
}

/** How many of the latest `images` to keep, or undefined if one request can hold them all. */
export function imagesToKeep(images: ImageBlock[]): number | undefined {
  if (fitInOne(images)) return undefined;
  let most = 0;
  while (fitInOne(images.slice(-most - 1))) most++;
  return Math.ceil(most * KEPT_SHARE);
}
