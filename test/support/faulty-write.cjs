// Preloaded into Kiwi: a write of bytes that hold FAULT gets halfway, and then meets KIWI_TEST_FAULT, which is a
// signal or ENOSPC.
const fs = require('node:fs');

const { writeSync } = fs;
const fault = process.env.KIWI_TEST_FAULT;

fs.writeSync = (file, bytes, offset, length, position) => {
  if (position !== 0 || !Buffer.isBuffer(bytes) || !bytes.includes('FAULT'))
    return writeSync(file, bytes, offset, length, position);
  const written = writeSync(file, bytes, offset, length >> 1, position);
  if (fault === 'ENOSPC') throw new Error('ENOSPC: no space left on device, write');
  process.kill(process.pid, fault);
  return written;
};
