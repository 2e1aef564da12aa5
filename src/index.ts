export * from "./public/hooks";
export * from "./public/imports";
export * from "./public/policy";
