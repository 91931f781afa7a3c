import type { Kind } from "./cues.js";

/** Turns of phrase that name a kind of defect outright, in lower-case English and in Chinese. */
export const PHRASES: Partial<Record<Kind, RegExp>> = {
  "null value":
    /\b(?:nil|null|none|npe|nullptr)\b|undefined(?! behavio)|nullpointer|dereferenc|optional chain|空指针|空值|为空|判空/,
  "sql injection":
    /\bsql.{0,12}inject|parameteri[sz]|prepared statement|bound param|(?:query|sql).{0,40}(?:concat|interpolat)|(?:concat|interpolat).{0,40}(?:query|sql)|sql ?注入|参数化/,
  "command injection": /(?:command|shell|code).{0,8}(?:inject|execution)|shell ?= ?true|\brce\b|命令注入/,
  "script injection":
    /\bxss\b|cross.site script|innerhtml|script tag|(?:unescaped|unsanitized|raw).{0,30}html|跨站脚本/,
  "path traversal": /traversal|zip.?slip|\.\.\/|路径(?:遍历|穿越)/,
  "server request forgery": /\bssrf\b|server.side request/,
  "cross-site request": /\bcsrf\b|cross.site request/,
  "open redirect": /open redirect/,
  "access control":
    /authoriz|\bidor\b|(?:permission|access|owner\w*) (?:check|control)|check\w* (?:\w+ )?(?:owner|permission)|privilege|non-admin|越权|权限|鉴权/,
  "exposed secret":
    /hard.?coded.{0,24}(?:key|secret|token|password|credential)|(?:key|secret|token|password|credential).{0,30}(?:hard.?coded|committed|in (?:the )?source)|硬编码/,
  "sensitive output": /\bpii\b|(?:personal|sensitive) (?:data|info)|(?:password|token|secret).{0,24}\blog|敏感|明文/,
  "weak hash": /\b(?:md5|sha-?1)\b|weak hash/,
  "weak cipher": /\becb\b|weak (?:cipher|crypto)/,
  "weak randomness": /math\.random|predictable|insecure random/,
  "timing attack": /constant.time|timing (?:attack|side|leak)|compare_digest|timingsafe/,
  certificate: /\btls\b|\bssl\b|certificate|man.in.the.middle|证书/,
  race: /\brace\b|concurrent|thread.?safe|atomic|synchroniz|toctou|竞态|并发|线程安全/,
  "held lock": /deadlock|unlock|(?:lock|mutex).{0,24}(?:released|held)|死锁/,
  "resource leak":
    /(?:resource|handle|descriptor|connection|memory|goroutine|socket|file|listener|timer)s? leak|\bleak(?:s|ed)? (?:in|on|when)|(?:never|not|n't) (?:be )?(?:closed|released|freed|cleared|evicted|removed)|unclosed|no (?:cleanup|eviction)|泄漏|未关闭|未释放/,
  "off by one": /off.by.one|out.of.(?:bounds|range)|past the end|one too (?:many|few)|buffer over|indexerror|越界/,
  "integer overflow": /(?:integer|int\d*|arithmetic) (?:over|under)flow|wraps? around|溢出/,
  "division by zero": /(?:divi\w+|modulo) by (?:zero|0)|zerodivision|divisor|除零|除以零/,
  precision: /floating.point|\bfloats?\b|rounding|precision|truncat|integer division|精度/,
  "ignored error":
    /swallow|(?:error|exception|failure|result|status|return (?:value|code)).{0,30}(?:ignored|discarded|not (?:checked|handled)|unchecked|unnoticed)|(?:ignored|ignores|discard\w*|unchecked|unhandled) (?:\w+ )?(?:error|exception|failure|return)|(?:missing|no) error handling|(?:empty|bare) (?:catch|except)|吞掉|忽略.{0,4}(?:错误|异常)/,
  "missing await":
    /(?:not|never|n't|un).?awaited|(?:missing|without|no) await|fire.and.forget|floating promise|unhandled (?:promise )?rejection/,
  "call in a loop":
    /\bn ?\+ ?1\b|(?:quer|fetch|request|await)\w*.{0,30}\b(?:inside|in) (?:a|the) loop|round.trips|sequential|\bbatch/,
  complexity: /quadratic|o\(n|exponential time|backtrack|\bredos\b|复杂度/,
  "endless loop":
    /(?:infinite|endless) (?:loop|recursion|retr)|(?:retr|loop|spin)\w* forever|never terminat|死循环|无限/,
  timeout: /time.?out|\bhangs?\b|超时/,
  "no limit": /unbounded|without bound|no (?:upper )?(?:limit|bound|cap)|not (?:capped|limited)|exhaust/,
  "inverted test": /invert|backwards|reversed|negat(?:ed|ion)|opposite|wrong way|写反|相反/,
  "shared mutation": /mutat|mutable|in.place/,
  "stale value": /\bstale\b|dependency array|\bdeps\b|invalidat/,
  "time zone": /time.?zone|\butc\b|\bdst\b|local time|时区/,
  "breaking change":
    /breaking (?:\w+ )?change|breaks? (?:existing )?(?:client|caller|consumer)|backward.? ?compat|兼容/,
  typo: /\btypo|mis-?spel|拼写/,
  "dead code": /\bunused\b|dead code|unreachable|never (?:used|read|called)|未使用/,
  "weak test":
    /(?:missing|no|without) (?:unit )?(?:tests?|assertions?|coverage)|untested|asserts nothing|cannot fail|always passes/,
};
