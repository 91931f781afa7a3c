import { stemmer } from "stemmer";
import { lookup } from "../text.js";

/** Words that say nothing about which defect is meant. */
export const FILLER = new Set(
  `a an the and or but if then else so as at by for from in into of on onto to with without within via per is are was were
  be been being it its this that these those there here which who what when where while will would can could may might
  should must shall do does did done has have had having not no any all each every some such than too also only just
  e g i s t etc eg ie we you they their them our your now still even both either other another because since however
  instead rather consider potential potentially possible possibly likely issue issues problem cause causes causing
  caused lead leads leading result results resulting use uses used using make makes making ensure code line lines`.split(
    /\s+/,
  ),
);

const SYNONYMS = lookup({
  null: "nil none undefined nullptr npe",
});

/** From a word's stem to the one term that stands for it and its synonyms. */
export const CONCEPTS = new Map([...SYNONYMS].map(([word, concept]) => [stemmer(word), stemmer(concept)]));
