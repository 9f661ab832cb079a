import { expose } from 'comlink';
import { indexTransfers } from '#core/studies/bandwidth/transfers.ts';

expose(indexTransfers);
