import { expose } from 'comlink';
import { studyGroups } from '#core/studies/work-groups/study.ts';

expose(studyGroups);
