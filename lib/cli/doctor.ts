import { findProjectDirs } from '../base/project-dirs.ts';
import { count } from '../base/text/clip.ts';
import { showControls } from '../base/text/controls.ts';
import { redactKeys } from '../config/credentials.ts';
import { type Check, check } from '../doctor/check.ts';
import { checkMcp, lookAtSkills } from '../doctor/extensions.ts';
import { checkPrograms } from '../doctor/programs.ts';
import { loadSetup, lookAtFiles, lookAtModel, lookAtSandbox, lookAtSearch } from '../doctor/setup.ts';
import type { Options } from './options.ts';

const COLOURS: Record<Check['status'], number> = { ok: 32, warn: 33, error: 31 };

async function runChecks(options: Options): Promise<Check[]> {
  const dirs = findProjectDirs(process.cwd());
  const { settings, agent, findings } = loadSetup(dirs, options);
  const checks = await Promise.all([
    check('Settings', () => findings),
    check('Model', () => lookAtModel(settings, agent)),
    check('Web search', lookAtSearch),
    check('Files', () => lookAtFiles(dirs)),
    check('Sandbox', () => lookAtSandbox(settings, dirs)),
    check('Skills', () => lookAtSkills(dirs)),
    checkMcp(dirs, agent),
    ...checkPrograms(),
  ]);
  const safe = (text: string): string => showControls(redactKeys(text));
  return checks.flat().map((one) => ({ ...one, name: safe(one.name), detail: safe(one.detail) }));
}

function report(checks: Check[]): string {
  const coloured = process.stdout.isTTY && process.stdout.hasColors();
  const width = Math.min(20, Math.max(...checks.map(({ name }) => name.length)));
  const lines = checks.flatMap(({ name, status, detail, remedy }) => {
    const mark = coloured ? `\x1b[${COLOURS[status]}m${status.padEnd(5)}\x1b[39m` : status.padEnd(5);
    return [
      `${mark}  ${name.padEnd(width)}  ${detail}`,
      ...(remedy ? [`${' '.repeat(width + 9)}-> ${remedy}`] : []),
    ];
  });
  const total = (wanted: Check['status']): number => checks.filter(({ status }) => status === wanted).length;
  return `${lines.join('\n')}\n\n${count(total('error'), 'error')}, ${count(total('warn'), 'warning')}.`;
}

/** Exits 1 if any check is an error. */
export async function runDoctor(json: boolean, options: Options): Promise<number> {
  const checks = await runChecks(options);
  console.log(json || options.output === 'json' ? JSON.stringify({ checks }) : report(checks));
  return Number(checks.some(({ status }) => status === 'error'));
}
