import { expose } from 'comlink';
import { indexTransfers } from '#core/bandwidth/transfers.ts';

expose(indexTransfers);
