import { create } from 'zustand';

type DialogId = 'keys' | 'record';

export const useDialog = create<{ shown: DialogId | null }>(() => ({ shown: null }));

export function showDialog(shown: DialogId): void {
  useDialog.setState({ shown });
}

export function closeDialog(): void {
  useDialog.setState({ shown: null });
}
