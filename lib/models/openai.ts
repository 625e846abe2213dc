import type { Endpoint, Provider } from './model.ts';

export declare function openaiProvider(endpoint: Endpoint): Provider;
