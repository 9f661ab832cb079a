import { inputError, unsupported } from '#core/base/errors.ts';
import type { DeviceInfo } from '#core/workload/device/model.ts';
import { repeatInto } from '#core/workload/plan/contents.ts';
import { IMAGE_TYPES, imageFormat, inThree } from '#core/workload/plan/images.ts';
import type { Handle } from '../shared/addon.ts';
import { fill, patternOf, type SpecOf } from '../shared/memories.ts';
import { openClAddon } from './addon.ts';

export function createImage(
  context: Handle<'context'>,
  devices: DeviceInfo[],
  spec: SpecOf<'image'>,
): Promise<Handle<'memory'>> {
  const lacking = devices.find((device) => !device.images);
  if (lacking) throw unsupported(`${lacking.name} has no images.`);
  const format = imageFormat(spec);
  const { code, dimensions } = IMAGE_TYPES[spec.type];
  const count = spec.size.reduce((all, size) => all * size, 1);
  if (spec.size.length !== dimensions || count * format.pixel.bytes !== spec.bytes) {
    throw inputError(
      `${spec.size.join(' × ')} is not the size of an ${spec.type} of ${spec.bytes} bytes.`,
    );
  }
  const pattern = patternOf(
    spec.contents,
    { layout: format.pixel, count, one: format.one },
    format.channels,
  );
  const handle = openClAddon().createImage(context, spec.bytes, {
    type: code,
    order: format.orderCode,
    channelType: format.channelTypeCode,
    region: inThree(spec.size, 1),
  });
  // An image is uploaded in one call, so its contents cannot be left to repeat.
  const whole = () => [repeatInto(new Uint8Array(spec.bytes), Buffer.concat([...pattern.pieces]))];
  return fill(handle, pattern.bytes === spec.bytes ? pattern.pieces : whole());
}
