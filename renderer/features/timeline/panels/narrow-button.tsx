import { Crop } from 'lucide-react';
import type { ReactNode } from 'react';
import { app } from '../../../model/app.ts';
import { Button } from '../../../ui/components/button.tsx';
import { useModel } from '../../../ui/host.ts';

export function narrowTo(text: string): void {
  void app.run?.narrowTo(text).then((failure) => failure && app.notices.reportFailure(failure));
}

export function NarrowButton({ text }: { text: string }): ReactNode {
  const isWhole = useModel(() => Boolean(app.run?.state.analysis));
  return (
    <Button
      icon={Crop}
      disabled={!isWhole}
      title={`Narrow every view, export and comparison, as --range ${text} does`}
      onClick={() => narrowTo(text)}
    >
      Show only this
    </Button>
  );
}
