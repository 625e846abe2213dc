/** `fetch` for model services: light to load, and it honours the proxy variables. */
export declare const modelFetch: typeof fetch;
