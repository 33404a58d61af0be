// The encodings that the page offers for a file that is not UTF-8.

const ENCODINGS = {
  "": "UTF-8",
  "utf-16": "UTF-16 (Unicode)",
  "windows-1252": "Western (ANSI)",
  "windows-1250": "Central European",
  "mac-roman": "Mac Roman",
  cp932: "Japanese (Shift JIS)",
  cp949: "Korean (EUC-KR)",
  gb18030: "Chinese (GB)",
  big5: "Chinese (Big5)",
};

export const encodings = () => Object.entries(ENCODINGS).map(([code, name]) => new Option(name, code));
