import { expose } from 'comlink';
import { studyGroups } from '#core/work-groups/study.ts';

expose(studyGroups);
