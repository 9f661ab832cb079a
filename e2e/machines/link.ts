import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Server, type Socket } from 'node:net';

async function listening(server: Server): Promise<Server> {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server;
}

/** The network between two ports of loopback, which a test can count, hold up and cut. */
export class Link {
  sentBytes = 0;
  private readonly sockets = new Set<Socket>();
  private servers: Server[];
  private isHeld = false;

  static async to(port: number): Promise<Link> {
    const link = new Link();
    const pass = (near: Socket): void => {
      const far = connect({ port, host: '127.0.0.1', noDelay: true });
      near.on('data', (bytes) => (link.sentBytes += bytes.length));
      link.join(near, far);
      link.join(far, near);
    };
    link.servers = await Promise.all([
      listening(createServer({ noDelay: true }, pass)),
      listening(createServer((near) => near.destroy())),
    ]);
    return link;
  }

  get port(): number {
    return (this.servers[0].address() as AddressInfo).port;
  }

  /** Whoever connects here is hung up on. */
  get closingPort(): number {
    return (this.servers[1].address() as AddressInfo).port;
  }

  /** Nothing passes, and neither end is told. */
  hold(): void {
    this.isHeld = true;
    for (const socket of this.sockets) socket.pause();
  }

  release(): void {
    this.isHeld = false;
    for (const socket of this.sockets) socket.resume();
  }

  cut(): void {
    this.isHeld = false;
    for (const socket of this.sockets) socket.destroy();
  }

  close(): void {
    this.cut();
    for (const server of this.servers) server.close();
  }

  private join(from: Socket, to: Socket): void {
    this.sockets.add(from);
    from.on('data', (bytes) => to.write(bytes)).on('error', () => undefined);
    from.on('close', () => {
      this.sockets.delete(from);
      if (!this.isHeld) to.end();
    });
  }
}
