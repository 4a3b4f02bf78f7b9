/** A header that is missing, shares its frame, or contradicts the events after it. */
import { isAbsolute } from 'node:path';
import { findUnknownHeaderFields } from '../../../dsh/format/header.ts';
import { toSafeIdentifier } from '../../../dsh/format/identifier.ts';
import { EXTRA_MEMBER, SEQ_GAP } from '../model/common-findings.ts';
import type { DiagnosisContext } from '../model/context.ts';
import { defineFinding } from '../model/finding-definitions.ts';
import type { ProcessedLog, Rule } from '../model/rule.ts';
import { FORK_MARKER } from './fork-marker.ts';
import { MIXED_ENCODINGS } from './paths.ts';

const SINGLE_FRAME = defineFinding({
  kind: 'single-frame',
  severity: 'damage',
  defectClass: 'unreadable-first-frame',
  remedy: 'rewrite',
  loss: 'nothing',
  message: 'The header is not alone in the first frame',
  description: {
    en: 'Another tool recompressed the log in a way DSH cannot read.',
    'zh-CN': '其他工具重新压缩了日志，DSH 无法读取。',
  },
});

const MISSING_HEADER = defineFinding({
  kind: 'missing-header',
  severity: 'damage',
  defectClass: 'invalid-header',
  remedy: 'rewrite',
  loss: 'metadata',
  message: 'The session header is missing',
  description: {
    en: 'The first line, which says what session this is, is missing.',
    'zh-CN': '标明会话身份的第一行不见了。',
  },
});

const FOREIGN_CWD = defineFinding({
  kind: 'foreign-cwd',
  severity: 'compat',
  defectClass: 'foreign-cwd',
  remedy: 'move',
  loss: 'nothing',
  message: 'The session was written on another kind of system, and opens only there',
  description: {
    en: 'It was written on another operating system, so DSH may not list it here.',
    'zh-CN': '它写入于另一种操作系统，这里的 DSH 可能不会列出它。',
  },
});

function checkLog(
  { header, format, collector }: DiagnosisContext,
  { log, headerOrigin: origin, encoding, hasInvalidFirstFrame, summary }: ProcessedLog,
): void {
  const location = { line: 1 };
  const unrepairable = { remedy: 'quarantine', loss: 'file' } as const;
  if (encoding !== log.encoding)
    collector.addFinding(MIXED_ENCODINGS, {
      detail: `the content is ${encoding}, but the file name indicates ${log.encoding}`,
    });

  if (origin !== 'stored') {
    const defectClass = hasInvalidFirstFrame ? 'unreadable-first-frame' : 'invalid-header';
    const mayHaveParent =
      summary.isSubagent ||
      (format.seedMarker === 'seedLength' ? summary.hasSeedEnd : collector.hasFinding(FORK_MARKER));
    if (mayHaveParent && origin !== 'copied') {
      collector.addFinding(MISSING_HEADER, {
        place: location,
        defectClass,
        ...unrepairable,
        detail: 'it may be a fork or a subagent, whose parent is not known',
      });
    } else
      collector.addFinding(MISSING_HEADER, {
        place: location,
        defectClass,
        ...(origin === 'copied' && { loss: 'nothing' }),
        ...(origin === 'guessed' && { detail: `its cwd is inferred as ${header.cwd}` }),
      });
    return;
  }
  if (hasInvalidFirstFrame) collector.addFinding(SINGLE_FRAME, { place: location });
  if (header.cwd !== undefined && !isAbsolute(header.cwd)) collector.addFinding(FOREIGN_CWD);
  for (const key of findUnknownHeaderFields(header)) {
    collector.addFinding(EXTRA_MEMBER, {
      place: location,
      subject: toSafeIdentifier(`session:${key}`),
      defectClass: 'unknown-header-field',
    });
  }
  if ((header.seedLength ?? 0) > summary.endSeq) {
    const expected = { expectedSeq: summary.endSeq };
    collector.addFinding(SEQ_GAP, {
      place: expected,
      loss: 'damaged-part',
      defectClass: 'migration-violation',
      detail: `the log ends at seq ${summary.endSeq}, before its seedLength of ${header.seedLength}`,
    });
  }
}

export const headerRule = { findings: [SINGLE_FRAME, MISSING_HEADER, FOREIGN_CWD], checkLog } satisfies Rule;
