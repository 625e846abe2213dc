// The thread in which a page is converted. The bundle holds it as a script of its own.
import { parentPort, workerData } from 'node:worker_threads';
import { htmlToMarkdown } from './markdown.ts';

parentPort?.postMessage(htmlToMarkdown(workerData.html, new URL(workerData.href), workerData));
