import { CircleAlert } from 'lucide-react';
import { Component, type ReactNode } from 'react';
import { toFailure, type Failure } from '#core/base/errors.ts';
import { Button } from './button.tsx';
import { EmptyState } from './empty-state.tsx';

interface Props {
  /** As it reads in a sentence: "The Timeline view". */
  name: string;
  /** A change gives the content another try, as when another run is chosen. */
  resetKey?: unknown;
  children: ReactNode;
}

/** Confines a fault in drawing to one part of the window. React offers this only to classes. */
export class ErrorBoundary extends Component<Props, { failure: Failure | null }> {
  state: { failure: Failure | null } = { failure: null };

  static getDerivedStateFromError(error: unknown): { failure: Failure } {
    return { failure: toFailure(error) };
  }

  componentDidUpdate(previous: Props): void {
    if (this.state.failure && previous.resetKey !== this.props.resetKey) this.retry();
  }

  private retry = (): void => this.setState({ failure: null });

  render(): ReactNode {
    const { failure } = this.state;
    if (!failure) return this.props.children;
    return (
      <EmptyState
        icon={CircleAlert}
        title={`${this.props.name} could not be drawn`}
        actions={<Button onClick={this.retry}>Try again</Button>}
      >
        <p>{failure.message}</p>
        <p>This is a fault in clscope. Your runs and edits are safe, and the other views work.</p>
      </EmptyState>
    );
  }
}
