/** PoCL renames every word that is also a built-in function, such as `step` or `length`. */
export function asWritten(name: string): string {
  return name.replace(/^_cl_/, '');
}
