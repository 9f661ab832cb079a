export function fileName(path: string): string {
  return path.slice(Math.max(path.lastIndexOf('/'), path.lastIndexOf('\\')) + 1);
}

export function folderOf(path: string): string {
  const folder = path.slice(0, path.length - fileName(path).length);
  return folder.length > 1 ? folder.slice(0, -1) : folder;
}
