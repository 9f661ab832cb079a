/** The only two things that cross the preload script. All else travels on the ports of `connect`. */
export const CHANNELS = { connect: 'clscope:connect', drop: 'clscope:drop' } as const;
