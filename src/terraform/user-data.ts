/** Arguments that a provider erases when the configuration leaves them out. They often hold secrets. */
export const USER_DATA: readonly string[] = ["user_data", "user_data_base64"];
