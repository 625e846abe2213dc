import type { ToolDefinition } from '../models/model.ts';

/** The JSON Schemas of the built-in tools, by name. The build fills this in, so that no start has to derive them. */
export const PREBUILT_SCHEMAS: Record<string, ToolDefinition['input_schema']> = {};
