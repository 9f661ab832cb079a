import { Download } from 'lucide-react';
import { useId, useRef, type ComponentProps, type ReactNode } from 'react';
import { flushSync } from 'react-dom';
import { createRoot } from 'react-dom/client';
import { IconButton } from '../components/button.tsx';
import { classNames } from '../components/class-names.ts';
import { Legend, type LegendItem } from '../components/legend.tsx';
import { Menu } from '../components/menu.tsx';
import { useSize, type Size } from '../components/use-size.ts';
import { useHost } from '../host.ts';
import { exportChart, EXPORTS, type Chart, type CsvRows } from './export-chart.ts';
import type { Picture } from './picture.ts';
import { usePictureExport } from './use-picture-export.ts';
import styles from './chart.module.css';

interface ChartFrameProps extends Omit<ComponentProps<'figure'>, 'title' | 'children'> {
  title: string;
  /** A few words after the title, which exported pictures carry too. */
  note?: string;
  legend?: readonly LegendItem[];
  actions?: ReactNode;
  /** What a picture says otherwise, as it has no pointer and no other chart beside it. */
  inPicture?(): Partial<Pick<Chart, 'title' | 'note' | 'legend' | 'caption'>>;
  /** The window's Export menu offers it as the picture of its view. */
  isMain?: boolean;
  /** The chart's data, header first. */
  csv(): CsvRows;
  /** Canvases and `<ChartSvg>` layers, bottom first. Each fills the area. */
  children(size: Size): ReactNode;
}

/** A chart's title, legend and export menu, around an area that takes the room left. */
export function ChartFrame(props: ChartFrameProps): ReactNode {
  const host = useHost();
  const {
    title,
    note,
    legend,
    actions,
    inPicture,
    isMain = false,
    csv,
    children,
    className,
    ...rest
  } = props;
  const id = useId();
  const figure = useRef<HTMLElement>(null);
  const { ref, width, height } = useSize();
  function save(extension: (typeof EXPORTS)[number]['extension']): void {
    const area = figure.current?.querySelector(`.${styles.area}`);
    if (area) exportChart(host, extension, { title, note, legend, area, csv, ...inPicture?.() });
  }
  usePictureExport(save, isMain);
  const items = EXPORTS.map(({ label, extension }) => ({
    label,
    detail: `.${extension}`,
    onSelect: () => save(extension),
  }));
  return (
    <figure
      ref={figure}
      aria-labelledby={id}
      className={classNames(styles.frame, className)}
      {...rest}
    >
      <div className={styles.heading}>
        <h2 id={id}>{title}</h2>
        <span className={styles.note}>{note}</span>
        {actions}
        <Menu items={items}>
          <IconButton icon={Download} label={`Export ${title}`} />
        </Menu>
      </div>
      <div ref={ref} className={styles.area}>
        {width > 0 && height > 0 && children({ width, height })}
      </div>
      {legend && legend.length > 0 && <Legend items={legend} />}
    </figure>
  );
}

/** Draws layers at the picture's width. They join the page for their styles, between two frames. */
export function addChart(
  picture: Picture,
  height: number,
  layers: (size: Size) => ReactNode,
): void {
  const { width } = picture;
  const area = document.body.appendChild(document.createElement('div'));
  area.className = styles.area;
  area.style.cssText = `position: fixed; top: 0; width: ${width}px; height: ${height}px`;
  const root = createRoot(area);
  flushSync(() => root.render(layers({ width, height })));
  picture.addLayers(area);
  root.unmount();
  area.remove();
}

/** A layer of vector marks. `label` says in words what they show. */
export function ChartSvg({ label, ...rest }: ComponentProps<'svg'> & { label: string }): ReactNode {
  return <svg role="img" aria-label={label} {...rest} />;
}
