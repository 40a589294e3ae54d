// The texts that all pages share, in Japanese. Each page adds its own with `addJapanese`.

export const JAPANESE_NAMES = {
  avalanche: "なだれ",
  lion: "ライオン",
  bear: "クマ",
  rabbit: "ウサギ",
  nuts: "木の実",
  boar: "イノシシ",
  lightning: "雷",
  west: "西の村",
  east: "東の村",
};

export const JAPANESE = {
  "tick": "ティック",
  "Keys": "キー操作",
  "Close": "閉じる",
  "The server is gone. Reconnecting…": "サーバーとの接続が切れました。再接続しています…",
  "This page is only for the user who started it.": "このページは、起動したユーザー専用です。",
  "This page is private.": "このページは非公開です。",
  "Steering needs the token.": "操作にはトークンが必要です。",
  "Open the address with the token, which its command has printed.": "コマンドが表示したトークン付きのアドレスを開いてください。",
};
