"""The words that tell what a long number is, as patterns. A language needs its words of cards before any others."""


def _words(whole: str, parts: str) -> str:
    """An underscore or a capital also ends a whole word, as in the name of a field. `parts` match inside words."""
    return rf"(?:(?:(?<![a-z])|(?-i:(?<=[a-z])(?=[A-Z])))(?:{whole})(?-i:(?![a-z]))|{parts})"


CARD = _words(
    r"(?<!redacted )(?:credit|debit|bank|master)?cards?(?:holder|no|num|number)?(?! (?:sales|revenue|spend|totals))"
    r"|visa|amex|american express|discover|diners|jcb|union ?pay|maestro|credit|debit|cc|ccn|pan|cv[vc]2?"
    r"|exp|expir\w+|valid thru|security code|tarjetas?|cart(?:es?|a|ão|ao|ões)|cb|kart\w*|betaalpas|bankpas",
    "卡|银联|銀聯|有效期|安全[码碼]|karte|kaart|карт|カード|クレ[カジ]|카드",
)
PAY = _words(
    r"pay|pays|paying|paid|payment|charged?|(?:be)?zahl(?:en|e|st|t)|zahlung\w*|pag(?:ar\w*|[oa]|amento|hi)|pa[iy]e\w+"
    r"|régler|beta(?:len|al\w*)|(?:za)?pła[ct]\w+|öde\w+",
    "付|扣|刷|плат|支払|결제",
)
PAY_LOOSELY = _words("bill|billed|billing|use|try|put|refund", "退款|[绑綁]定")

# These name a number by themselves. The next need "number" after them: "Customer: ..." may be followed by anything.
NUMBERS = _words(
    r"(?:order|invoice|tracking|ticket|serial|transaction|reference|booking|waybill|awb|barcode|imei|iccid|iban|ean"
    r"|gtin|sku|rma|account|acct|a/c|phone|telephone|tel|mobile|fax|timestamp)s?[12]?",
    "[订訂运運]单|[訂運]單|快[递遞]|[发發]票|[条條]形?[码碼]|[账帳帐賬][号號户戶]|[电電][话話]|手[机機]",
)
NUMBERED = _words(
    r"confirmation|receipt|shipment|shipping|consignment|parcel|package|delivery|return|reservation|purchase|po|case"
    r"|claim|policy|contract|member|membership|customer|client|employee|student|patient|loyalty|flyer|meter|sim|device"
    r"|product|item|part|batch|lot|licen[cs]e|passport|registration|application|tax|contact|cell|whatsapp",
    "[单單编編串]|物流|包裹|流水|序列|交易|合同|[会會][员員]|客[户戶]|[设設][备備]|[学學]|工",
)
NUMBER = r"(?:[ _-]?(?:(?:number|num|no|nr|id|code|reference|ref)s?(?![a-z])\.?|#)|[单單编編]?[号號][码碼]?)"
# Whole labels in German, Dutch, the Romance languages, Polish, Turkish, Russian, Japanese and Korean.
OTHER_LABELS = _words(
    r"(?:bestell?|auftrags|order|rechnungs|factuur|sendungs(?:verfolgungs)?|zending|paket|pakket|kunden|klant|buchungs"
    r"|boekings|vertrags|contract|serien?|vorgangs|referenz|mitglieds|zähler|ticket|tracking|telefoo?n)"
    r"-?(?:nummer[ns]?|nr\.?)"
    r"|(?:n[uú]m[eé]ros?|nummer|numer|n\.?[º°]|c[oó]digo|codice|référence) (?:\w{1,5}[ '’]){0,3}"
    r"(?:pedido|orden|ordine|encomenda|commande|bestellung|zamówienia|fa(?:ct|tt|t|kt)ur[aey]|rechnung|seguimiento"
    r"|rastre\w+|suivi|tracciamento|envío|spedizione|colis|sendung|przesyłki|reserva|réservation|prenotazione"
    r"|[ck]lient[ea]?|contra(?:to?|tto)|s[eé]rie|t[eé]l[eé](?:fon[oeu]|phone))"
    r"|(?:sipariş|fatura|takip|müşteri|seri) (?:numara\w*|no)",
    r"номер\w{0,2} (?:\w{1,6} )?(?:заказа|отслеживания|посылки|брони\w*|договора|телефона)|трек-номер"
    "|(?:注文|追跡|予約|請求書|伝票|会員|製造|電話)番号|(?:주문|송장|예약|고객|일련|전화) ?번호",
)
OTHER_LINKS = r" (?:ist|lautet|war|es(?: el)?|est(?: le)?|c['’]est|è|é(?: o)?|to)|は|[는은]"

ASKING = (
    r"[?？请請吗嗎]|多少|提供|麻[烦煩]|ください|ですか|주세요"
    r"|\b(?:please|send|provide|share|enter|give|tell|need|bitte|graag|por favor|veuillez|per favore|proszę|lütfen"
    r"|пожалуйста)\b"
)
FIGURES = _words(
    r"sales|figures|revenues?|totals?|scores?|counts?|readings?|values|results|prices|amounts|costs|profits?|units"
    r"|visits|visitors|views|steps|salaries|budgets?|forecasts?|measurements|samples|series|rows?|years|ports"
    r"|extensions|q[1-4](?!\d)|quarters?|(?:jan|apr|jul|oct) \w+ \w+ \w+",
    "[销銷][量售]|[营營][收业業]|收入|[数數][据據值量]|[产產]量|季度|每[月周天日]|[读讀分步][数數]|成[绩績]|[价價]格",
)
