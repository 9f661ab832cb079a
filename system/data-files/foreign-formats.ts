/* eslint-disable no-control-regex */
/**
 * Formats that are refused by name. A signature must be too long for raw numbers to match by chance,
 * which rules out the general detectors: to them the int 65536 is an icon, and -1 is an MP3 file.
 */
const AS_PNG = 'Save it as PNG, or its pixels as .npy.';
const AS_NPY = 'Save its numbers as .npy or CSV.';
const UNPACK = 'Unpack it first.';

type Format = [name: string, signature: RegExp, advice: string];

const FORMATS: Format[] = [
  ['a JPEG picture', /^\xff\xd8\xff[\xdb\xe0-\xef\xfe]/, AS_PNG],
  ['a JPEG 2000 or JPEG XL picture', /^\0\0\0\x0c(jP {2}|JXL )\r\n\x87\n/, AS_PNG],
  ['a GIF picture', /^GIF8[79]a/, AS_PNG],
  ['a BMP picture', /^BM.{4}\0{4}.{2}\0\0[\x0c\x28\x34\x38\x6c\x7c]\0\0\0/s, AS_PNG],
  ['a TIFF picture', /^(II[*+]\0|MM\0[*+])/, AS_PNG],
  ['a WebP picture', /^RIFF.{4}WEBP/s, AS_PNG],
  ['an OpenEXR picture', /^\x76\x2f\x31\x01/, AS_PNG],
  ['a Radiance HDR picture', /^#\?(RADIANCE|RGBE)/, AS_PNG],
  ['a Netpbm picture (PGM, PPM or PFM)', /^P[1-7fF]\s+(#.*\s+)*(\d+\s+\d+\s|WIDTH)/, AS_PNG],
  ['a DDS texture', /^DDS \x7c\0\0\0/, AS_PNG],
  ['a DICOM picture', /^.{128}DICM/s, AS_PNG],
  ['an MP4, HEIF or AVIF file', /^\0\0\0.ftyp/s, AS_PNG],
  ['a damaged PNG file, changed as if it were text', /^.{1,4}PNG[\r\n]+\x1a/s, 'Copy it again.'],
  ['a damaged .npy file, changed as if it were text', /^.{1,6}NUMPY[\x01-\x03]/s, 'Copy it again.'],
  ['a MATLAB file', /^(MATLAB \d\.\d MAT-file|# Created by Octave)/, AS_NPY],
  ['an HDF5 file', /^(.{512})?\x89HDF\r\n\x1a\n/s, AS_NPY],
  ['a NetCDF file', /^CDF[\x01\x02\x05]/, AS_NPY],
  ['a FITS file', /^SIMPLE {2}= /, AS_NPY],
  ['a NIfTI volume', /^.{344}n[+i]1\0/s, AS_NPY],
  ['an NRRD volume', /^NRRD000\d/, AS_NPY],
  ['a VTK file', /^# vtk DataFile/, AS_NPY],
  ['a PLY mesh', /^ply\r?\nformat /, AS_NPY],
  ['a Matrix Market file', /^%%MatrixMarket/, AS_NPY],
  ['a Python pickle', /^\x80([\x04\x05]\x95|[\x02\x03](c[a-z_]{3}|[\]}]q\0|\x8a\nl))/, AS_NPY],
  ['a safetensors file', /^.{3}\0{5}\{"/s, AS_NPY],
  ['a GGUF model', /^GGUF[\x01-\x03]\0\0\0/, AS_NPY],
  ['a Parquet file', /^PAR1\x15/, AS_NPY],
  ['an Arrow file', /^ARROW1\0\0/, AS_NPY],
  ['an SQLite database', /^SQLite format 3\0/, AS_NPY],
  ['an Excel or other Office file', /^\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1/, AS_NPY],
  ['a PDF document', /^%PDF-\d/, AS_NPY],
  ['an RTF document', /^\{\\rtf/, 'Save it as plain text.'],
  ['a WAV sound', /^RIFF.{4}WAVE/s, AS_NPY],
  ['a FLAC, Ogg or MP3 sound', /^(fLaC[\0\x80]|OggS\0|ID3[\x02-\x04]\0)/, AS_NPY],
  ['compressed with gzip', /^\x1f\x8b\x08[\0-\x1f].{4}[\0\x02\x04]/s, UNPACK],
  ['compressed with bzip2', /^BZh[1-9]1AY&SY/, UNPACK],
  ['compressed with xz', /^\xfd7zXZ\0/, UNPACK],
  ['compressed with Zstandard', /^\x28\xb5\x2f\xfd/, UNPACK],
  ['compressed with LZ4', /^\x04\x22\x4d\x18/, UNPACK],
  ['a 7-Zip or RAR archive', /^(7z\xbc\xaf\x27\x1c|Rar!\x1a\x07)/, UNPACK],
  ['a tar archive', /^.{257}ustar[\0 ]/s, UNPACK],
  ['a Git LFS pointer', /^version https:\/\/git-lfs/, 'Fetch the real file with git lfs pull.'],
];

/** These have no signature, or a weak one, and are known by the ending of their name. */
const BY_ENDING: [endings: string[], ...Format][] = [
  [['tga', 'pcx', 'ico'], 'a TGA, PCX or icon picture', /^/, AS_PNG],
  [['pkl', 'pickle', 'joblib'], 'a Python pickle', /^/, AS_NPY],
  // A raw matrix is often named .mat too.
  [['mat'], 'a MATLAB file', /^.\0{3}.{8}[\0\x01]\0{3}.\0{3}[A-Za-z]\w*\0/s, AS_NPY],
];

/** `head` is the file's first bytes as Latin-1. */
export function foreignFormatOf(
  head: string,
  ending = '',
): { name: string; advice: string } | null {
  const named = BY_ENDING.flatMap(([endings, ...format]) =>
    endings.includes(ending) ? [format] : [],
  );
  const format = [...FORMATS, ...named].find(([, signature]) => signature.test(head));
  return format ? { name: format[0], advice: format[2] } : null;
}
