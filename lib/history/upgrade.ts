// Format 1 stored blocks in the shape of Anthropic's API. They are upgraded as they are read, and the file stays.
import type { Block } from '../models/model.ts';

// biome-ignore lint/suspicious/noExplicitAny: as read from the file, and checked afterwards
type Stored = any;

/** Told apart by their shape, since a resumed log holds both formats, and its header may be the damaged line. */
function upgradeBlock(block: Stored): Block {
  switch (block.type) {
    case 'tool_use':
      return { ...block, type: 'call' };
    case 'tool_result': {
      const content = block.content.map(upgradeBlock);
      return { type: 'result', callId: block.tool_use_id, content, ...(block.is_error && { isError: true }) };
    }
    case 'image':
      return block.source
        ? { type: 'image', mediaType: block.source.media_type, data: block.source.data }
        : block;
    case 'redacted_thinking':
      return { type: 'thinking', text: '', bound: true, opaque: { anthropic: { redacted: block.data } } };
    case 'thinking': {
      if (!('signature' in block)) return block;
      const { thinking: text, signature } = block;
      return {
        type: 'thinking',
        text,
        bound: true,
        ...(signature && { opaque: { anthropic: { signature } } }),
      };
    }
    default:
      return block;
  }
}

/** A record in the present format. It may throw for one that is damaged. */
export function upgradeRecord(record: Stored): unknown {
  if (record.type === 'result') return { ...record, result: upgradeBlock(record.result) };
  if (record.type !== 'queue' && record.type !== 'reply') return record;
  return { ...record, content: record.content.map(upgradeBlock) };
}
