import type * as en from '../en/health.ts';
import type { Translation } from '../translation.ts';

export const health: Translation<typeof en.health> = {
  check: '重新检查',
  checkFirst: '检查健康状况',
  checked: '检查于 {{when}}',
  notChecked: '尚未检查',
  notCheckedBody: '检查只会读取日志，不做任何改动。',
  noDamage: '未发现损坏',
  noDamageBody: '没有需要修复的内容。',
  damaged: '已损坏',
  damagedAbout: '修复时会完整保留原文件，因此可以撤销。',
  incompatible: '与部分 DSH 版本不兼容',
  incompatibleAbout:
    '这些会话本身没有损坏，但某些版本的 DSH 会拒绝打开。只有正在使用或准备换用这些版本时，才需要适配。',
  unchecked: '无法检查',
  notes: '提示',
  repair: '修复…',
  repairAll: '全部修复…',
  repairNow: '修复',
  repairTitle_other: '修复 {{count, number}} 个文件？',
  adapt: '适配…',
  adaptAll: '全部适配…',
  adaptNow: '适配',
  adaptTitle_other: '适配 {{count, number}} 个会话？',
  adaptWarning: '此改动可能不适合你目前使用的 DSH 或插件。',
  undoable: '原文件会保留，之后可以撤销。',
  quarantine: '隔离…',
  quarantineNow: '隔离',
  quarantineNamed: '将“{{name}}”移入隔离区？',
  quarantineTitle_other: '将 {{count, number}} 个文件移入隔离区？',
  quarantineBody: 'DSH 将不再看到它。不会删除任何内容，之后可以还原。',
  quarantined: '隔离区',
  quarantinedAbout: 'DSH 看不到这些内容，但它们没有被删除。',
  onRequest: '由你手动移入',
  restore: '还原',
  repaired: '已修复',
  repairedAbout: '撤销后，文件会回到修复前的样子。',
  vacuumedSince: '之后又整理过',
  superseded: '旧版副本',
  supersededAbout: 'DSH 把会话迁移到新格式时，会把旧文件留在新文件旁边。只有旧版 DSH 才会读取它。',
  format: '格式版本 {{version}}',
  remove: '删除…',
  removeAll: '全部删除…',
  removeNow: '永久删除',
  removeTitle_other: '删除 {{count, number}} 个旧版副本（{{size}}）？',
  removeBody:
    '只有确认当前文件包含其全部对话后，才会删除副本。此操作无法撤销：对它做过的整理将无法还原，旧版 DSH 也将看不到该会话。',
  effectLabel: '影响',
  remedyLabel: '处理办法',
  lossLabel: '数据损失',
  inReleases: 'DSH {{releases}}：{{effect}}',
  times: '{{count, number}} 处',
  unverifiedRows: '从损坏部分抢救出的记录无法校验，其中的文字可能已被改变。',
  lostEvents_other: '涉及 {{count, number}} 个事件。',
  technical: '技术细节',
  location: {
    frame: '第 {{value}} 帧',
    offset: '字节偏移 {{value}}',
    line: '第 {{value}} 行',
    expectedSeq: 'seq 应为 {{value}}',
    actualSeq: 'seq 实为 {{value}}',
  },
};

export const effect: Translation<typeof en.effect> = {
  'breaks-list': '所有会话都无法列出',
  refuses: '此会话无法打开',
  hides: '此会话不会出现在列表中',
};

export const remedy: Translation<typeof en.remedy> = {
  rewrite: '写入修正后的日志。',
  rebuild: '用整理时保存的校验数据，逐字节重建原有内容。',
  rename: '改成 DSH 预期的名称。',
  quarantine: '移入隔离区，让 DSH 正常使用其余会话。',
  trim: '无需处理。如果 DSH 打不开它，可用“修复”截去不完整的末尾。',
  vacuum: '整理此会话。',
  none: '没有安全的自动修复办法。',
};

export const loss: Translation<typeof en.loss> = {
  nothing: '无，文件中现存的内容都会保留。',
  timings: '一条回复的耗时数据，文字不受影响。',
  metadata: '一条不属于对话内容的记录。',
  'damaged-part': '仅限已经无法读取的部分，前后内容都会保留。',
  file: '还原之前，DSH 将看不到这个文件。',
};
