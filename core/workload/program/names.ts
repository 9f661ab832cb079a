/** PoCL renames every word that is also a built-in function, such as `step` or `length`. */
export function asWritten(name: string): string {
  return name.replace(/^_cl_/, '');
}

/** Without a CUDA kernel's namespaces, template arguments and parameters. */
export function plainNameOf(name: string): string {
  return name.replace(/[<(].*/s, '').replace(/.*::/, '');
}

/** The one of that name, or else the only instance of a template or an overload of that name. */
export function kernelNamed<Kernel extends { name: string }>(
  kernels: readonly Kernel[],
  name: string,
): Kernel | undefined {
  const alike = kernels.filter((kernel) => plainNameOf(kernel.name) === name.replace(/.*::/, ''));
  return (
    kernels.find((kernel) => kernel.name === name) ?? (alike.length === 1 ? alike[0] : undefined)
  );
}

/** `wanted`, or else the first free one of `wanted_2`, `wanted_3` and so on. */
export function unusedName(wanted: string, isTaken: (name: string) => boolean): string {
  let name = wanted;
  for (let number = 2; isTaken(name); number++) name = `${wanted}_${number}`;
  return name;
}
